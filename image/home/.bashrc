# No user or host name, so the prompt reads the same on every machine.
PS1='\w\$ '
