# deskhand serve --flows examples/service
# curl http://127.0.0.1:8080/v1/flows/order/calls -H "Authorization: Bearer $DESKHAND_CALL_TOKEN" \
#   -H 'Idempotency-Key: order-1' --json '{"vars": {"item": "Paper", "quantity": "12"}}'
version: 1
name: Add an order to the order book
vars: { item: Paper, quantity: "12" }
outputs: [number]
# The book is copied after each call, and the next server goes on from that copy.
keep: [~/orders.txt]
before:
  - run: [touch, orders.txt]
  - open: [mousepad, ~/orders.txt]
steps:
  - run: { command: [awk, "/^Order / { n++ } END { print n + 1 }", orders.txt], as: number }
  - key: ctrl+End
  - type: "Order ${number}: ${quantity} x ${item}\n"
  - menu: { path: [File, Save], commits: true }
  - expect: { file: ~/orders.txt, contains: "Order ${number}: ${quantity} x ${item}\n" }
# Throws away what a failed call has typed, so that the next one does not save it.
recover:
  - key: Escape
  - type: x # The menu offers Revert only once the text has changed.
  - menu: [File, Revert]
  - click: { role: button, name: Revert }
