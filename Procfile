worker: mynah run
