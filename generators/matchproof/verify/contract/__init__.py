"""Whether a game keeps the contract that the referee, the compiler and the browser rely on."""
