# deskhand test examples/editor.yaml --var note="Order more paper"
version: 1
name: Write and save a note
vars: { note: Order 12 boxes of paper }
keep: [~/note.txt]
steps:
  - open: [mousepad]
  - fill: { role: textbox, value: "${note}" }
  - menu: [File, Save As]
  - fill: { label: Name, window: Save As, value: note.txt }
  - click: { role: button, name: Save, window: Save As }
  - expect: { file: ~/note.txt, equals: "${note}" }
