version: 1
name: Add up a column in Calc
needs: { the default image or LibreOffice: [which, soffice] }
keep: [~/costs.csv]
steps:
  - open: { command: [soffice, --calc], window: LibreOffice Calc }
  - fill: { role: cell, name: A1, value: "1200" }
  - fill: { role: cell, name: A2, value: "345" }
  - fill: { role: cell, name: A3, value: "=SUM(A1:A2)" }
  - expect: { role: cell, name: A3, value: "1545" }
  - menu: [File, Save As]
  - fill: { label: Name, window: Save, value: ~/costs.csv }
  - key: Enter
  - click: { role: button, name: OK, window: Export Text File }
  - expect: { file: ~/costs.csv, equals: "1200\n345\n1545\n" }
