-- Wait for any other cataloguer.
SELECT version, announced, late_since, late FROM labelling FOR UPDATE;
