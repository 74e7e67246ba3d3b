SELECT version < %(version)s OR swept_to IS NOT NULL OR EXISTS (SELECT FROM unlabelled) AS due FROM labelling;
