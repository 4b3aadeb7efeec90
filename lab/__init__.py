"""What tests and benchmarks share: a simulated room, private servers and a Lyra to drive."""
