"""What a player is: ONNX policies, scripts, and users' own Python."""
