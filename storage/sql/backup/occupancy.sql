SELECT EXISTS (SELECT FROM releases) AS is_filled, ARRAY(SELECT label FROM live_processes ORDER BY label) AS processes;
