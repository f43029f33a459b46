package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/actors/generate"
	"github.com/troupe-array/troupe/plans/models"
	"github.com/troupe-array/troupe/plans/shard"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

func generateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "generate [flags] MODEL_DIR (--prompt TEXT | --prompt-file FILE | --ids 1,2,3)...",
		Short: "Continue texts with a language model",
		Long: "Continue prompts, as one batch, with the language model in a Hugging Face folder.\n" +
			"Each is printed with its continuation, the first as it comes; ids are printed if the folder\n" +
			"has no tokenizer. The likeliest token is taken unless a temperature is given.",
		Example: "  troupe generate stories260k --prompt 'Once upon a time' --mesh tp=2\n" +
			"  troupe generate gpt2 --ids 464,2068 --temperature 0.8 --seed 7 --json",
		Args: arguments("MODEL_DIR"),
	}
	g, flags := &generation{cmd: cmd}, cmd.Flags()
	flags.Func("prompt", "a `TEXT` to continue; may be repeated", g.addText)
	flags.Func("prompt-file", "a prompt from `FILE`, or - for standard input; may be repeated", g.addFile)
	flags.Func("ids", "a prompt as token `IDS`, separated by commas; may be repeated", g.addIDs)
	flags.BoolVar(&g.chat, "chat", false, "take each text as a user's message, and print only the reply")
	flags.StringVar(&g.system, "system", "", "with --chat, begin with the system message `TEXT`")
	choosing := addDecodingFlags(cmd, &g.options, 64)
	flags.BoolVar(&g.json, "json", false, "print one object for each prompt")
	flags.StringVar(&g.logits, "logits", "", "save the first prompt's logits at every position to `FILE`")
	planning := addPlanFlags(cmd)
	flags.BoolVar(&planning.options.Validate, "validate", false, "also run each module unsplit, to check the plan's placements")
	running := addRuntimeFlags(cmd).withCluster(cmd)
	cmd.MarkFlagsMutuallyExclusive("chat", "ids")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(g.prompts) == 0 {
			return usagef("give a --prompt, a --prompt-file or --ids")
		}
		if flags.Changed("system") && !g.chat {
			return usagef("--system needs --chat")
		}
		if err := choosing.settle(); err != nil {
			return err
		}
		return planning.use(cmd, args[0], func(model *models.Model, plan *shard.Plan) error {
			if err := g.encode(model); err != nil {
				return err
			}
			return running.use(cmd, func(rt *actors.Runtime) error { return g.run(cmd.Context(), rt, model, plan) })
		})
	}
	return cmd
}

// generation is one use of the command.
type generation struct {
	cmd     *cobra.Command
	options generate.Options
	json    bool
	logits  string
	chat    bool
	system  string

	// texts and prompts have an entry for each prompt: as it is printed, and as ids.
	texts   []string
	prompts [][]int
	hasText bool
}

func (g *generation) addText(text string) error {
	g.texts, g.prompts = append(g.texts, text), append(g.prompts, nil)
	return nil
}

// addFile leaves out what editors add: a byte order mark, carriage returns and the last line's end.
func (g *generation) addFile(path string) error {
	in := g.cmd.InOrStdin()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		in = file
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), maxPromptBytes+1))
	if err != nil {
		return err
	}
	if len(text) > maxPromptBytes {
		return fmt.Errorf("a prompt has at most %d MiB", maxPromptBytes>>20)
	}
	return g.addText(strings.TrimSuffix(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n"))
}

func (g *generation) addIDs(list string) error {
	var ids []int
	for word := range strings.SplitSeq(list, ",") {
		id, err := strconv.Atoi(strings.TrimSpace(word))
		if err != nil {
			return errors.New("give whole numbers with commas between them, such as 1,2,3")
		}
		ids = append(ids, id)
	}
	g.texts, g.prompts = append(g.texts, list), append(g.prompts, ids)
	return nil
}

// encode gives each prompt the form that it lacks.
func (g *generation) encode(model *models.Model) (err error) {
	_, unusable := model.Decode(nil)
	g.hasText = unusable == nil
	for i, ids := range g.prompts {
		switch {
		case g.chat:
			g.prompts[i], err = model.EncodeChat(append(opening(g.cmd, g.system), models.Message{Role: "user", Content: g.texts[i]}))
			g.texts[i] = ""
		case ids == nil:
			g.prompts[i], err = model.Encode(g.texts[i])
		case g.hasText:
			g.texts[i], err = model.Decode(ids)
		}
		if err != nil {
			return fmt.Errorf("prompt %d: %w", i+1, err)
		}
	}
	if !g.hasText && !errors.Is(unusable, models.ErrNoTokenizer) {
		warn(g.cmd, fmt.Sprint("printing ids only: ", unusable))
	}
	return nil
}

func (g *generation) run(ctx context.Context, rt *actors.Runtime, model *models.Model, plan *shard.Plan) (err error) {
	var logits *format.Target
	if g.options.Logits = g.logits != ""; g.options.Logits {
		if logits, err = format.Create(g.logits, tiles.Float32, []int{len(g.prompts[0]), model.Vocabulary()}, format.SaveOptions{}); err != nil {
			return err
		}
		defer logits.Abort()
	}
	generator, err := generate.Load(ctx, rt, model, plan)
	if err != nil {
		return err
	}
	out := g.cmd.OutOrStdout()
	if !g.json {
		g.options.OnToken = g.streamFirst(out)
	}
	results, err := generator.Generate(ctx, g.prompts, g.options)
	for i := 0; err == nil && i < len(results); i++ {
		if err = g.print(out, i, results[i]); results[i].Stop == generate.MaxPositions {
			warn(g.cmd, fmt.Sprintf("prompt %d stopped at the model's limit of %d positions", i+1, model.Positions()))
		}
	}
	if err != nil || logits == nil {
		return err
	}
	if err := logits.WriteRegion(tiles.Whole(logits.Shape()...), results[0].Logits); err != nil {
		return err
	}
	return logits.Commit()
}

// streamFirst prints the first prompt and its tokens, which then no longer wait in texts.
func (g *generation) streamFirst(out io.Writer) func(prompt, id int, text string) error {
	return func(prompt, id int, text string) error {
		if !g.hasText {
			text = fmt.Sprint(",", id)
		}
		if g.texts[prompt] += text; prompt > 0 {
			return nil
		}
		_, err := io.WriteString(out, g.texts[0])
		g.texts[0] = ""
		return err
	}
}

func (g *generation) print(out io.Writer, prompt int, r generate.Result) error {
	if !g.json {
		_, err := fmt.Fprintln(out, g.texts[prompt])
		return err
	}
	return printResult(out, g.prompts[prompt], r, g.hasText)
}

func printResult(out io.Writer, prompt []int, r generate.Result, hasText bool) error {
	answer := struct {
		Input        []int         `json:"input_ids"`
		Continuation []int         `json:"continuation_ids"`
		Text         *string       `json:"continuation_text"`
		Stop         generate.Stop `json:"stop"`
	}{prompt, r.IDs, nil, r.Stop}
	if hasText {
		answer.Text = &r.Text
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(answer)
}
