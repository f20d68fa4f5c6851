# Text is read by OCR, and plus.png is cut from a screenshot.
version: 1
name: Count stock in an app with no tree
needs: { the package tk: [which, wish] }
files: { ~/stock.tcl: ./stock.tcl }
steps:
  - open: [wish, ~/stock.tcl]
  - click: { at: [200, 30], window: Stock }
  - type: Envelopes
  - click: { image: plus.png }
  - click: { image: plus.png }
  - expect: { text: Counted 2 boxes }
  - click: Save
  - expect: { file: ~/stock.txt, equals: "Envelopes: 2\n" }
