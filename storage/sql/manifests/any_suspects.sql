SELECT EXISTS (SELECT FROM ready_suspects) AS found;
