LISTEN newsreel_bells;
