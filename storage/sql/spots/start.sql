INSERT INTO spot_groups VALUES (%(group)s, %(terms)s, %(floor)s, %(back)s, %(next)s, %(high)s)
    ON CONFLICT (name) DO UPDATE
   SET (terms, floor, back, next, high) = (excluded.terms, excluded.floor, excluded.back, excluded.next, excluded.high),
       surveys = spot_groups.surveys + 1;
