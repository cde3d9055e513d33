"""Compiled code. Every integer here is a signed 64-bit one, and no kernel allocates."""
