UPDATE labelling SET (version, announced, late_since, late) = (%(version)s, %(announced)s, %(late_since)s, %(late)s);
