version: 1
name: Send a form in Firefox
needs: { the default image or Firefox: [which, firefox-esr] }
files: { ~/site: ./firefox-form }
steps:
  - open: { command: [node, ~/site/serve.mjs], window: New order }
  - fill: { label: Item, value: Paper & pens }
  - select: { label: Delivery, option: Express }
  - check: { label: Send a receipt }
  - click: { role: button, name: Place order }
  - expect: { role: heading, name: Order placed }
  - expect: { file: ~/order.json, equals: '{"item":"Paper & pens","delivery":"Express","receipt":"on"}' }
