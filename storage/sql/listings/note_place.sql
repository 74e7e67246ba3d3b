UPDATE labelling
   SET (version, swept_to, announced, late_since, late)
     = (greatest(version, %(version)s), %(swept_to)s, %(announced)s, %(late_since)s, %(late)s);
