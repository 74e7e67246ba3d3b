-- The settings of every connection.
SET jit = off;
SET random_page_cost = 1.1;
-- Tables grow from nothing to millions of rows within one connection's life.
SET plan_cache_mode = force_custom_plan;
-- Neither a killed client nor a frozen one may keep its locks.
SET client_connection_check_interval = 500;
SET idle_in_transaction_session_timeout = '20s';
-- Nor may one that is cut off keep its connections for the system's two hours. They must outlast its leases.
SET tcp_keepalives_idle = 30;
SET tcp_keepalives_interval = 10;
SET tcp_keepalives_count = 3;
SET tcp_user_timeout = 60000;
