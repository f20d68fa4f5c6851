steps:
  - fill: { label: Company, value: "Larch Tools" }
  - fill: { label: Street, value: "14 Quay Road" }
  - fill: { label: Postcode, value: "04109" }
  - fill: { label: Parcels, value: "3" }
  - select: { label: Service, option: Overnight }
  - check: { label: Signature }
  - uncheck: { label: Newsletter }
  - click: { role: button, name: Book }
  - expect: { role: heading, name: Received }
