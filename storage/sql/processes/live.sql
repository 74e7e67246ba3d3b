SELECT label, states, troubles FROM live_processes ORDER BY label;
