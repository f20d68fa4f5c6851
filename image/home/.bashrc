# No user or host name, so the prompt reads the same on every machine.
PS1='\w\$ '
# The panel starts apps in ~/files, for their Save As. A terminal belongs in the home.
if [[ $DESKHAND_FROM_PANEL && $PWD == ~/files ]]; then cd; fi
unset DESKHAND_FROM_PANEL
