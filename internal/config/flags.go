package config

import "github.com/spf13/pflag"

// AsFlags returns what this process's flags and variables say, but for the workspace, as flags that mean the same in
// any directory and any environment.
func AsFlags(flags *pflag.FlagSet) (args []string, _ error) {
	for _, s := range everySetting() {
		values := fromProcess(flags, s)
		if len(values) == 0 || s.key == "workspace" {
			continue
		}
		items, err := values[len(values)-1].clean()
		if err != nil {
			return nil, err
		}
		if len(items) == 0 && s.key == "allow" {
			items = []string{"none"}
		}
		for _, item := range items {
			args = append(args, "--"+s.flag()+"="+item)
		}
	}
	return args, nil
}
