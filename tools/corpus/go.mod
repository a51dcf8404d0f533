// This module holds no Go code. It exists to keep the corpus's data out of what `go install` downloads.
module github.com/warpsim/warpsim/tools/corpus

go 1.26
