SELECT rule, count(*) FROM releases WHERE state = 'garbage' GROUP BY rule;
