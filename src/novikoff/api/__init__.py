"""The public functions. Only here may an argument be anything: each turns it into a table and hands that on."""
