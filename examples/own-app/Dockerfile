# docker build -t split-bill-tests .
# docker run --rm -v "$PWD:/host/project" split-bill-tests test flows
ARG BASE=deskhand:slim
FROM $BASE

RUN apt-get update \
 && apt-get install --yes --no-install-recommends python3-gi gir1.2-gtk-3.0 \
 && rm -rf /var/lib/apt/lists/*

# Apps do not run as root, so anyone must be able to read and run yours.
COPY split-bill /usr/local/bin/
RUN chmod 755 /usr/local/bin/split-bill
