steps:
  - click: { role: cell, name: D2 }
  - menu: [Data, Sort Descending]
  - click: { role: cell, name: C2 }
  - menu: [Data, Sort Ascending]
  - key: ctrl+shift+F5
  - type: "A1:D1\n"
  - key: ctrl+b
  - menu: [View, Freeze Cells, Freeze First Row]
  - key: ctrl+s
