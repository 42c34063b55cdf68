FROM python:3.14-slim
WORKDIR /src
COPY . .
RUN pip install --no-cache-dir -c requirements.txt . \
    && useradd --create-home todo \
    && install -d -o todo -m 700 /data
USER todo
WORKDIR /home/todo
# Without DATABASE_URL the SQLite file goes here, so that it outlives the container.
ENV XDG_DATA_HOME=/data
VOLUME /data
CMD ["todo-bot", "run"]
