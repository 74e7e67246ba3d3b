UPDATE ranges SET due_at = now() WHERE holes IS NOT NULL AND due_at > now();
