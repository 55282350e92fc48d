name: bench-1
port: 8040
