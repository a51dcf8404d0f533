package sweep

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/timing"
)

const maxCostBytes = 4096

// cost is arithmetic over terms: numbers, keys, figures of geometry, and metrics summed over all launches and traces.
type cost struct {
	// formula names terms[i] by i+1 underscores, as Go's syntax has neither units nor every key among its names.
	formula ast.Expr
	terms   []string
}

func (p *Plan) parseCost() (err error) {
	if strings.TrimSpace(p.study.Cost) == "" {
		return nil
	}
	if len(p.study.Cost) > maxCostBytes {
		return fmt.Errorf("cost: the formula is over %d characters long, which is the limit", maxCostBytes)
	}
	c, termPattern := &cost{}, regexp.MustCompile(`[0-9.]+[eE][-+][0-9]+|[\w.]+`)
	c.formula, err = parser.ParseExpr(termPattern.ReplaceAllStringFunc(p.study.Cost, func(term string) string {
		c.terms = append(c.terms, term)
		return strings.Repeat("_", len(c.terms))
	}))
	if err != nil || !isArithmetic(c.formula) {
		return fmt.Errorf("cost: %q is not a formula of keys, metrics and numbers with + - * / and brackets", p.study.Cost)
	}
	gpu, err := p.configure(nil)
	if err != nil {
		return err
	}
	sums := map[string]float64{}
	for _, metric := range replay.Metrics() {
		sums[metric.Name] = 0
	}
	if _, err := c.evaluate(gpu, sums); err != nil {
		return err
	}
	p.cost = c
	return nil
}

func isArithmetic(formula ast.Expr) bool {
	switch f := formula.(type) {
	case *ast.Ident:
		return strings.Trim(f.Name, "_") == ""
	case *ast.ParenExpr:
		return isArithmetic(f.X)
	case *ast.UnaryExpr:
		return f.Op == token.SUB && isArithmetic(f.X)
	case *ast.BinaryExpr:
		return slices.Contains([]token.Token{token.ADD, token.SUB, token.MUL, token.QUO}, f.Op) &&
			isArithmetic(f.X) && isArithmetic(f.Y)
	}
	return false
}

func (c *cost) evaluate(gpu *timing.GPU, sums map[string]float64) (float64, error) {
	values := make([]float64, len(c.terms))
	for i, term := range c.terms {
		var err error
		if values[i], err = termValue(term, gpu, sums); err != nil {
			return 0, fmt.Errorf("cost: %w", err)
		}
	}
	return calculate(c.formula, values), nil
}

func termValue(term string, gpu *timing.GPU, sums map[string]float64) (float64, error) {
	sum, isMetric := sums[term]
	switch {
	case isMetric && strings.HasSuffix(term, ".sum"):
		return sum, nil
	case strings.Contains(term, "__"):
		return 0, fmt.Errorf("%s is not a metric that adds up over launches, as those that end in .sum do", term)
	case strings.IndexAny(term, "0123456789.") == 0:
		if number, ok := numberOf(term); ok {
			return number, nil
		}
		return 0, fmt.Errorf("%s is not a plain number, or a size in KiB, MiB or GiB", term)
	}
	if number := gpu.Number(term); !math.IsNaN(number) {
		return number, nil
	} else if keyOf(gpu, term).Name == "" {
		_, err := trySetting(gpu, term, "") // for its suggestion
		return 0, err
	}
	return 0, fmt.Errorf("%s is not a number", term)
}

func calculate(formula ast.Expr, values []float64) float64 {
	switch f := formula.(type) {
	case *ast.Ident:
		return values[len(f.Name)-1]
	case *ast.ParenExpr:
		return calculate(f.X, values)
	case *ast.UnaryExpr:
		return -calculate(f.X, values)
	case *ast.BinaryExpr:
		x, y := calculate(f.X, values), calculate(f.Y, values)
		return map[token.Token]float64{token.ADD: x + y, token.SUB: x - y, token.MUL: x * y, token.QUO: x / y}[f.Op]
	}
	return math.NaN()
}
