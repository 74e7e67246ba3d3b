SELECT version < %(version)s OR EXISTS (SELECT FROM unlabelled) AS due FROM labelling;
