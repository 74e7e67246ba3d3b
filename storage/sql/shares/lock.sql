-- A process that freezes in its round must let go before the others' grants run out.
SELECT set_config('idle_in_transaction_session_timeout', '10s', true),
       pg_advisory_xact_lock(hashtext('newsreel shares'), hashtext(%(account)s));
