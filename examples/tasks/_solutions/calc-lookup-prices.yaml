steps:
  - key: ctrl+shift+F5
  - type: "C2:C7\n"
  - type: "=VLOOKUP(A2;$Prices.$A$2:$C$9;3;0)"
  - key: alt+Enter
  - key: ctrl+shift+1
  - key: ctrl+s
