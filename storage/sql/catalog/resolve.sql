SELECT coalesce((SELECT id FROM releases WHERE id = %(id)s), (SELECT release FROM aliases WHERE id = %(id)s)) AS id;
