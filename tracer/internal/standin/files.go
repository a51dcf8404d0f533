package standin

// Files are built libraries, as a linker needs them.
type Files struct {
	Folder, Compiler string
	Release          func()
}

// BuildFiles is Build for a linker.
func BuildFiles(libraries []Library) (Files, error) {
	compiler, err := findCompiler()
	if err != nil {
		return Files{}, err
	}
	built, err := Build(libraries)
	return Files{built.folder, compiler, built.Release}, err
}
