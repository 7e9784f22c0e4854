# Which architecture a name in a node's Gres or features stands for. A name is a site's own text, so only those that
# can mean one thing are here: not "ampere" (8.0 or 8.6), not "rtx6000" (7.5, 8.9 or 12.0).
# Each is a regular expression for whole words, after the name is cut at every character but letters and digits.
# Sources: developer.nvidia.com/cuda-gpus and /cuda-legacy-gpus; the GPU specifications in ROCm's manual.
"35": k20[mxc]*|k40[msc]?
"37": k80
"52": m40|m60
"60": p100
"61": p40|(gtx)?1080 ?ti|gtx ?1080|titan ?xp
"70": v100[sl]?|volta|titan ?v
"75": (tesla )?t4|turing|(rtx)?2080( ?ti)?|rtx ?8000
"80": a100l?|a30
"86": a40|a10g?|a16|(rtx)?a(4000|4500|5000|5500|6000)(?! ?ada)|rtx ?30[6-9]0
"89": l4|l40s?|lovelace|rtx ?[456]000 ?ada|rtx ?40[6-9]0
"90": h100|h200|gh200|hopper
"100": g?b200
"103": g?b300
"120": rtx ?pro ?6000|rtx ?50[6-9]0
gfx906: mi50|mi60
gfx908: mi100
gfx90a: mi210|mi250x?
gfx942: mi300[ax]?|mi325x
gfx950: mi35[05]x
