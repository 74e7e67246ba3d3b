-- This transaction takes as long as its file does.
SET LOCAL idle_in_transaction_session_timeout = 0;
SET LOCAL statement_timeout = 0;
SET LOCAL maintenance_work_mem = '256MB';
