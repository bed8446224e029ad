// Package examples tests what is in the repository's examples directory, which the docs quote.
package examples
