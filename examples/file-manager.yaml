version: 1
name: Make a folder and move a file into it
before:
  - run: [mkdir, inbox]
  - run: [touch, inbox/invoice.txt]
steps:
  - open: [pcmanfm, ~/inbox]
  - menu: [File, Create New, Folder]
  - fill: { role: textbox, window: Creating New Folder, value: Paid }
  - click: { role: button, name: OK }
  - click: invoice.txt
  - key: ctrl+x
  - click: { text: Paid, count: 2 }
  - expect: { window: Paid }
  - menu: [Edit, Paste]
  - expect: { file: ~/inbox/Paid/invoice.txt, exists: true }
  - expect: { file: ~/inbox/invoice.txt, exists: false }
