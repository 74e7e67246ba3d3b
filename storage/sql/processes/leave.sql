-- Hand back all leases and shares.
WITH leases AS (UPDATE lanes SET holder = NULL WHERE holder = %(id)s),
     freed AS (DELETE FROM shares WHERE process = %(id)s)
DELETE FROM processes WHERE id = %(id)s;
