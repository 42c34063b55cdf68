worker: todo-bot run
