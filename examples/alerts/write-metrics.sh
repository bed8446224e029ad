#!/bin/sh
# Usage: write-metrics.sh DIRECTORY, every five minutes, with SURSA_API_KEY set.
# The exit status is ignored, since the metrics say what is wrong. The rename keeps a scrape from reading half a file.
terraform-provider-sursa status -prometheus >"$1/sursa.prom.tmp"
[ -s "$1/sursa.prom.tmp" ] || echo "sursa_status_complete 0" >"$1/sursa.prom.tmp" # it could not even start
mv "$1/sursa.prom.tmp" "$1/sursa.prom"
