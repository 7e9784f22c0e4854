# Which of archspec's CPUs a word in a node's features stands for. The patterns are as in gpu_names.yaml.
sandybridge: sandy ?bridge|snb
ivybridge: ivy ?bridge|ivb
haswell: haswell|hsw
broadwell: broadwell|bdw
skylake_avx512: sky ?lake|skx
cascadelake: cascade ?lake|clx|csl
icelake: ice ?lake|icx
sapphirerapids: sapphire ?rapids|spr|emerald ?rapids
zen: naples
zen2: rome|zen ?2
zen3: milan|zen ?3
zen4: genoa|bergamo|zen ?4
zen5: turin|zen ?5
neoverse_v2: grace|gh200|gb200|gb300
a64fx: a64fx
power9le: power ?9
