names: [pit, scratch]
