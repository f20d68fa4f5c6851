# docker build -t deskhand .                       the desktop with Firefox and LibreOffice
# docker build -t deskhand:slim --target slim .    the desktop and its small apps
# Either takes --build-arg APPS="gimp inkscape", which adds those Debian packages.
#
# Packages and code meet only in the last two stages, so a change to the code reinstalls nothing.

FROM node:24-trixie-slim AS slim-packages
COPY image/trim/dpkg.cfg /etc/dpkg/dpkg.cfg.d/zz-deskhand
COPY image/trim/no-mesa.control image/trim/install-lean image/trim/ocr-models image/install-packages image/packages/slim.txt /usr/local/share/deskhand/
# nss_wrapper gives apps a passwd entry when they run as the owner of /files and the image has none for that uid.
# nftables is the network guards' firewall, which works only here.
# The legacy icons are named here because older distributions, which slim.txt also serves, have no such package.
# Text in the scripts of the commonest locales can be read from pixels.
RUN sh /usr/local/share/deskhand/install-lean "$(sed 's/#.*//' /usr/local/share/deskhand/slim.txt)" \
    libnss-wrapper nftables adwaita-icon-theme-legacy \
    "$(printf 'tesseract-ocr-script-%s ' cyrl grek arab hebr deva thai hans hant jpan hang)"

# Apps run as desk, and the controller as deskhand. Apps always carry group 1500, whatever their uid,
# and the mode of /host shuts out exactly that group. So does the code route's Python, whose uids start at 1503.
# Node.js looks in /node_modules last, so a script in any folder can import deskhand.
RUN userdel --remove node \
 && groupadd --gid 1500 desk \
 && useradd --uid 1500 --gid 1500 --no-create-home --home-dir /nonexistent --shell /bin/bash desk \
 && groupadd --gid 1501 deskhand \
 && useradd --uid 1501 --gid 1501 --no-create-home --home-dir /nonexistent --shell /usr/sbin/nologin deskhand \
 && install -d -g 1500 -m 0705 /host \
 && install -d -m 1777 /host/project /files \
 && dbus-uuidgen >/etc/machine-id \
 && mkdir -p /var/lib/dbus \
 && ln -sf /etc/machine-id /var/lib/dbus/machine-id \
 && ln -s /opt/deskhand/dist/cli/main.js /usr/local/bin/deskhand \
 && mkdir /node_modules \
 && ln -s /opt/deskhand /node_modules/deskhand

COPY image/chromium-flags /etc/chromium.d/deskhand
RUN chmod -R a+rX /etc/chromium.d

ENV DESKHAND_IMAGE=1
WORKDIR /host/project
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=10s --start-period=30s CMD ["node", "/opt/deskhand/dist/cli/health.js"]
ENTRYPOINT ["tini", "--", "deskhand"]
CMD ["serve"]

FROM slim-packages AS full-packages
COPY image/packages/full.txt /usr/local/share/deskhand/
RUN sh /usr/local/share/deskhand/install-packages "$(sed 's/#.*//' /usr/local/share/deskhand/full.txt)"
COPY image/firefox-policies.json /etc/firefox/policies/policies.json
RUN chmod -R a+rX /etc/firefox

FROM node:24-trixie-slim AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
# The checkout's umask must not decide whether the image's users can read the code.
RUN node scripts/bundle.ts \
 && npm prune --omit=dev --ignore-scripts --no-audit --no-fund \
 && sh image/trim/node-modules \
 && mkdir -p /opt/deskhand \
 && mv package.json LICENSE node_modules dist examples image /opt/deskhand/ \
 && cp -R --parents console /opt/deskhand/ \
 && chmod -R a+rX,go-w /opt/deskhand \
 && chmod a+x /opt/deskhand/dist/cli/main.js

FROM slim-packages AS slim
ARG APPS=""
RUN sh /usr/local/share/deskhand/install-packages "$APPS"
COPY --from=build /opt/deskhand /opt/deskhand

FROM full-packages AS full
ARG APPS=""
RUN sh /usr/local/share/deskhand/install-packages "$APPS"
COPY --from=build /opt/deskhand /opt/deskhand
