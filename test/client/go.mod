// This file only keeps Go out of node_modules, where some packages ship Go sources.
module client
