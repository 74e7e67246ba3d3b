COPY pieces (release, outline, segments) FROM STDIN (FORMAT binary)
