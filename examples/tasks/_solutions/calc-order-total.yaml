steps:
  - key: ctrl+shift+F5
  - type: "E2:E8\n"
  - type: "=C2*D2"
  - key: alt+Enter
  - key: ctrl+shift+F5
  - type: "E9\n"
  - type: "=SUM(E2:E8)\n"
  - key: ctrl+s
