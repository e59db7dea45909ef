rules:
  - id: database-sql
    description: Asks before SQL that drops or empties data, given as an argument or on standard input.
    phase: block
    decision: ask
    matcher:
      command: [psql, pgcli, mysql, mariadb, mycli, sqlite3, sqlite, litecli, duckdb, sqlcmd, sqlplus,
                usql, cqlsh, clickhouse, clickhouse-client, cockroach sql, snowsql, bq query,
                turso db shell, wrangler d1 execute, prisma db execute]
      # Each pattern first skips whole statements and comments, so that words in strings are data.
      any:
        - input: >-
            (?isx) ^ (?: (?: [^';] | '[^']*' | --[^\n]*\n )* ; )* (?: \s | (?:--|\\|\.)[^\n]*\n | /\*.*?\*/ )*
            (?: drop \s+ (?: database | schema | table | keyspace | owned ) \b
              | truncate \s+ \S
              | alter \s+ table \s [^;']* \b drop \s+ (?: column | partition ) \b
              | delete \s+ from \s+ (?: only \s+ )? (?: "[^"]*" | [^\s;] )+ (?: \s+ (?: as \s+ )? \w+ )?
                (?: \s+ where \s+ (?: true | 1 | 1\s*=\s*1 ) )? (?: \s+ returning \b | \s* (?: ; | $ ) ) )
        - input: >-
            (?isx) ^ (?: (?: [^';] | '[^']*' )* ; )* \s* update \s+ \S+ \s+ set \s
          not: {input: '(?i)\bwhere\b'}
      not: {args: ":memory:"}
    message: &data >-
      This destroys data in a database. Check which database it is and that it has a backup, or
      narrow the command to what must go.
    examples:
      match:
        - psql -c 'DROP TABLE users'
        - echo 'truncate orders;' | mysql shop
        - sqlite3 app.db 'DELETE FROM users'
        - psql -c 'UPDATE users SET admin = true'
      miss:
        - psql -c "SELECT * FROM log WHERE query = 'DROP TABLE users'"
        - sqlite3 app.db 'DELETE FROM users WHERE id = 7'
        - grep -r 'DROP TABLE' migrations

  - id: database-reset
    description: Asks before a database is dropped, flushed or reset by its own tools or a framework's.
    phase: block
    decision: ask
    matcher:
      any:
        - command: [dropdb, pg_dropcluster, pg_restore --clean, pg_restore -c, mongorestore --drop,
                    prisma migrate reset, prisma db push --force-reset, prisma db push --accept-data-loss,
                    supabase db reset,
                    alembic downgrade base, flyway clean, liquibase drop-all, liquibase dropAll,
                    sqlx database drop, sqlx database reset, diesel database reset, dbmate drop,
                    dotnet ef database drop, mix ecto.drop, mix ecto.reset, turso db destroy,
                    "sequelize* db:drop", "typeorm schema:drop", "heroku pg:reset"]
        - {command: [mysqladmin, mariadb-admin], args: drop}
        - {command: [rails, rake], args: ["db:drop*", "db:reset", "db:purge*", "db:migrate:reset", "db:truncate_all"]}
        - {command: [manage.py, django-admin, python *manage.py], args: [flush, reset_db]}
        - command: [artisan, php *artisan, sail artisan, php *console]
          args: ["migrate:fresh", "migrate:reset", "migrate:refresh", "db:wipe", "doctrine:database:drop"]
        - {command: [redis-cli, valkey-cli], input: '(?im)^\s*flush(?:all|db)\b'}
        - {command: [redis-cli, valkey-cli], via: xargs, args: [del, DEL, unlink, UNLINK]}
        - command: [mongosh, mongo]
          input: '\.dropDatabase\(|\.drop\(\s*\)|\.(?:deleteMany|remove)\(\s*(?:\{\s*\}\s*)?\)'
      not: {flags: [--help, --dry-run]}
    message: *data
    examples:
      match: [dropdb shop, redis-cli FLUSHALL, npx prisma migrate reset, "mongosh --eval 'db.dropDatabase()'"]
      miss: [redis-cli GET session, npx prisma migrate dev, "bin/rails db:migrate"]

  - id: container-data
    description: Asks before volumes are removed, or containers and images are pruned in bulk.
    phase: block
    decision: ask
    matcher:
      command: &engines [docker, podman, nerdctl]
      any:
        - command: ["* system prune", "* system reset", "* volume prune", "* volume rm",
                    "* container prune", "* stack rm", "* machine rm"]
        - {command: "* image prune", flags: [--all, -a]}
        - {command: ["* compose down", "* compose rm"], flags: [--volumes, -v]}
      not: {flags: [--help, --dry-run]}
    message: >-
      This deletes volumes, or containers and images that other projects may need. Remove those
      you made by name; `compose down` without -v keeps the data.
    examples:
      match: [docker system prune -af, docker volume rm pgdata, docker compose -f dev.yml down -v]
      miss: [docker compose down, docker volume ls, docker image prune -f, docker run --rm -v a:/a alpine]

  - id: container-force-remove
    description: Asks before containers or images are removed by force, or all at once.
    phase: block
    decision: ask
    matcher:
      command: [docker rm, docker rmi, docker container rm, docker image rm, podman rm, podman rmi,
                podman container rm, podman image rm, nerdctl rm, nerdctl rmi]
      any:
        - flags: [--force, -f, --all, -a]
        - {unknown: args, anywhere: {command: *engines, flags: [--quiet, -q]}}
    message: This can take containers that are in use, with their files. Stop the one you mean, then remove it by name.
    examples:
      match: [docker rm -f db, docker rm $(docker ps -aq)]
      miss: [docker rm old-build, docker rmi app:test]

  - id: kubernetes-delete
    description: Asks before Kubernetes resources, releases or clusters are deleted. A dry run passes.
    phase: block
    decision: ask
    matcher:
      command: [kubectl delete, kubectl drain, kubectl replace --force, kubectl apply --prune,
                oc delete, oc adm drain, helm uninstall, helmfile destroy, kind delete, minikube delete,
                k3d cluster delete, eksctl delete, kops delete, kubeadm reset, flux uninstall,
                argocd app delete]
      not:
        - flags: [--help, -h]
        - {flags: --dry-run, not: {options: {--dry-run: [none, "false"]}}}
    message: >-
      This removes live resources from a cluster. Check the context and namespace, and preview
      it with --dry-run=client.
    examples:
      match: [kubectl -n prod delete deploy api, helm uninstall api, kubectl drain node-1]
      miss: [kubectl delete -f app.yaml --dry-run=client, kubectl get pods, kubectl auth can-i delete pods]

  - id: terraform-destroy
    description: Asks before infrastructure or its state is destroyed, or changed with no review of the plan.
    phase: block
    decision: ask
    matcher:
      any:
        - command: [terraform, tofu, terragrunt]
          any:
            - command: ["* destroy", "* run-all destroy", "* run destroy", "* state rm", "* state push",
                        "* workspace delete", "* force-unlock"]
            - {args: apply, flags: [-destroy, --destroy, -auto-approve, --auto-approve]}
        - {command: [terraform apply, tofu apply], piped_from: {command: [echo, printf, "yes"]}}
        - {command: pulumi up, flags: [--yes, -y]}
        - command: [pulumi destroy, pulumi stack rm, pulumi state delete, cdk destroy, cdktf destroy,
                    sam delete, serverless remove, sls remove, sst remove, vagrant destroy]
      not: {flags: [-help, --help, -h, -dry-run, --preview-only]}
    message: >-
      This can destroy real infrastructure or its state. Show the user a plan first
      (`terraform plan -out FILE`), and apply that file.
    examples:
      match: [terraform -chdir=infra destroy, tofu apply -destroy, terraform apply -auto-approve, pulumi destroy]
      miss: [terraform plan -destroy, terraform apply plan.out, terraform state list]

  - id: cloud-delete
    description: Asks before cloud resources or stored objects are deleted. A dry run passes.
    phase: block
    decision: ask
    matcher:
      any:
        - command: [aws * delete-*, aws * terminate-*, aws * batch-delete-*, aws * purge-*,
                    aws * deregister-*, aws kms schedule-key-deletion, aws organizations close-account,
                    aws s3 rm, aws s3 rb, aws s3 sync --delete, gcloud storage rm,
                    gcloud storage rsync --delete-unmatched-destination-objects, gsutil rm, gsutil rb,
                    gsutil rsync -d, bq rm, az storage remove, azcopy remove, azcopy rm, azd down,
                    rclone purge, rclone delete, gh repo delete, fly* destroy, fly* * destroy,
                    "heroku apps:destroy", "heroku addons:destroy", wrangler delete, wrangler d1 delete]
        - {command: [gcloud, az, doctl], args: [delete, delete-batch, destroy, purge]}
      not:
        - flags: [--help, -h, --dry-run, --dryrun, --generate-cli-skeleton]
        - command: [aws * * help, gcloud help, gcloud config, az config, az find, gsutil rsync -n]
    message: >-
      This deletes cloud resources, usually for good. Check the account and list what it would
      remove first, with a dry run where there is one.
    examples:
      match:
        - aws --profile prod ec2 terminate-instances --instance-ids i-1
        - aws s3 rm s3://logs --recursive
        - gcloud sql instances delete main
        - az group delete -n prod
      miss: [aws s3 rm s3://logs --recursive --dryrun, aws s3 ls, gcloud compute instances list]
