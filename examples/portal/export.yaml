version: 1
name: Export a paged table, and check its sum
needs: { the default image or Firefox: [which, firefox-esr] }
files: { ~/serve.mjs: ./serve.mjs }
outputs: [count, sum]
steps:
  - open: { command: [node, ~/serve.mjs, invoices], window: Portal }
  - extract: { role: table, name: Invoices, next: Next, as: invoices, to: invoices.csv }
  - read: { label: Total, as: total }
  - set:
      count: { expr: "$count(invoices)" }
      sum: { expr: "$sum(invoices.$number(Amount))" }
  - expect: { expr: "sum = $number(total)" }
