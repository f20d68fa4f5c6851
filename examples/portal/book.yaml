# To book each row of a file: deskhand test book.yaml --data FILE
version: 1
name: Find or create a supplier, then book
needs: { the default image or Firefox: [which, firefox-esr] }
vars: { supplier: Globex, amount: "120.50" }
files: { ~/serve.mjs: ./serve.mjs }
keep: [~/portal.log]
before:
  - open: { command: [node, ~/serve.mjs, book], window: Portal }
steps:
  - fill: { label: Supplier, value: "${supplier}" }
  - click: { role: button, name: Find }
  - if: { text: does not exist }
    then:
      - click: { role: button, name: Create }
  - fill: { label: Amount, value: "${amount}" }
  - click: { role: button, name: Book, commits: true }
  - expect: { file: ~/portal.log, contains: "booked ${amount} for ${supplier}\n" }
