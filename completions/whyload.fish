set -l verbs check fix install undo test explain env list advise tree why preview snapshot diff fleet run

function __whyload_in --inherit-variable verbs
    for word in (commandline -opc)
        if contains -- $word $verbs
            contains -- $word $argv
            return
        end
    end
    contains -- check $argv
end

for verb in 'check:say whether it will load, and if not, why' 'fix:show a fix, ask, apply it and verify it' \
    'install:install versions that work on this machine' \
    'undo:take back the last fix' 'test:try the real import and the GPU' 'explain:put an error or a log in plain words' \
    'env:compare terminal, desktop, IDEs and kernels' 'list:show GPUs, driver, toolkits and frameworks' \
    'advise:say which versions run here' 'tree:show what loads, from where, by which rule' \
    'why:show each place tried for one library' 'preview:check before installing' \
    'snapshot:save the answer and the machine as JSON' 'diff:say why it loads in one and not the other' \
    'fleet:check many nodes' 'run:run a command, and explain a failure to load'
    set -l parts (string split -m1 : $verb)
    complete -c whyload -n "not __fish_seen_subcommand_from $verbs" -a $parts[1] -d $parts[2]
end
complete -c whyload -n '__whyload_in advise' -f -a 'tensorflow torch jax cupy onnxruntime dpctl'

complete -c whyload -l python -r -d 'an interpreter, or the folder of an environment'
complete -c whyload -l env-from -x -d 'whose variables to use' \
    -a 'current empty terminal desktop cron sudo pid: file: kernel: ide: systemd: slurm:'
complete -c whyload -l env -x -d 'set a variable on top of the source'
complete -c whyload -l gpu -x -d 'assume these GPUs'
complete -c whyload -l driver -x -d 'assume this driver'
complete -c whyload -l like -r -d 'assume the GPUs and driver of this snapshot'
complete -c whyload -l root -r -d 'examine this image or folder'
complete -c whyload -l cwd -x -a '(__fish_complete_directories)' -d 'the working folder of the process'
complete -c whyload -l compile -d 'will extensions and kernels compile'
complete -c whyload -l json -d 'output for programs'
complete -c whyload -l strict -d 'warnings fail too'
complete -c whyload -l ignore -x -d 'accept a known finding'
complete -c whyload -s v -l verbose -d 'show notes'
complete -c whyload -s h -l help -d 'show help'
complete -c whyload -s V -l version -d 'show the version'
complete -c whyload -l notices -d 'show the notices of the libraries linked in'

complete -c whyload -n '__whyload_in check fix test snapshot diff fleet' -l all -d 'every package with native code'
complete -c whyload -n '__whyload_in check test' -l markdown -d 'a report for a bug tracker'
complete -c whyload -n '__whyload_in fix install test fleet' -l timeout -x -d 'seconds for each step or node'
complete -c whyload -n '__whyload_in fix install undo' -s y -l yes -d 'do not ask'
complete -c whyload -n '__whyload_in fix install undo' -l dry-run -d 'show the plan and stop'
complete -c whyload -n '__whyload_in fix' -l install -d 'allow pip, uv or conda to install packages'
complete -c whyload -n '__whyload_in fix install advise' -l keep -x -d 'do not move this package'
complete -c whyload -n '__whyload_in install advise' -l build -d 'build packages that have no wheel from source'
complete -c whyload -n '__whyload_in undo' -l forget -d 'keep what was installed, and delete the backups'
complete -c whyload -n '__whyload_in tree' -l no-symbols -d 'only find the files'
complete -c whyload -n '__whyload_in explain' -l text-only -d 'do not look at this machine'
complete -c whyload -n '__whyload_in install advise preview' -s r -l requirement -r -d 'a requirements file'
complete -c whyload -n '__whyload_in snapshot advise' -s o -l output -r -d 'the file to write'
complete -c whyload -n '__whyload_in fleet' -l slurm -x -d 'a partition'
complete -c whyload -n '__whyload_in fleet' -l ssh -x -a '(__fish_print_hostnames)' -d 'hosts, with commas between'
complete -c whyload -n '__whyload_in fleet' -l from -x -a '(__fish_complete_directories)' -d 'a folder of snapshots'
