version: 1
name: Book a courier
files: { ~/.task/start.txt: ./_start/web-book-courier.txt }
before:
  - use: _prepare.yaml
  - open: { command: [~/.task/browse], window: Book a courier }
steps:
  - agent: >-
      On the page that is open in Firefox, book one collection for Larch Tools, at 14 Quay Road, postcode 04109. There
      are 3 parcels, which weigh 4.5, 7 and 11 kg. Choose the cheapest service that takes them all and delivers by the
      next day. Ask for a signature, but for no insurance and no newsletter.
  - expect:
      command:
        - ~/.task/check
        - The address is right
        - |
          has(received('/book')[-1], company='Larch Tools', street='14 Quay Road', postcode='04109')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - The service and the number of parcels are right
        - |
          has(received('/book')[-1], service='Overnight', parcels='3')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - There is one booking, with only a signature
        - |
          has(received('/book')[-1], signature='on', insurance=None, newsletter=None)
          same(len(received('/book')), 1, 'the number of bookings')
      timeoutMs: 3000
