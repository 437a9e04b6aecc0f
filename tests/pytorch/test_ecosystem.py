"""What people use beside PyTorch, with the versions that scripts/test-pytorch installs."""

import hashlib
import sqlite3

import datasets
from support import GIB, DryRunCase


class Tools(DryRunCase):
    def test_accelerate_launches_its_ranks(self):
        ran = self.dry_run("accelerate launch --multi_gpu --num_processes 2 accelerated.py", "--device l4 --gpus 2")
        self.assert_fits_plainly(ran)
        self.assertEqual(ran.result["dry_run"]["steps_run"], 3)

    def test_triton_compiles_and_what_its_kernel_counts_is_unknown(self):
        ran = self.run_lines("""
            import triton, triton.language as tl

            @triton.jit
            def count(total):
                tl.atomic_add(total, 1)

            total = torch.zeros(1, dtype=torch.int32, device="cuda")
            count[(8,)](total)
            torch.ones(total.item(), device="cuda")
            """)
        self.assertEqual(self.doubt_about(ran, "a kernel of its own")["line"], 10)

    def test_a_convolutions_workspace_is_taken_but_not_needed(self):
        ran = self.run_lines("""
            torch.backends.cudnn.benchmark = True
            layer = torch.nn.Conv2d(64, 64, 3, padding=1).cuda()
            layer(torch.randn(64, 64, 256, 256, device="cuda"))
            """)
        self.assert_fits_plainly(ran)
        self.assertGreater(ran.gpu["peak_bytes"], 4 * GIB)
        self.assertLess(ran.gpu["required_bytes"], 3 * GIB)


TRAINER = """
            from transformers import EarlyStoppingCallback, GPT2Config, GPT2LMHeadModel, Trainer, TrainingArguments
            model = GPT2LMHeadModel(GPT2Config(n_layer=2, n_embd=256, n_head=4))
            def rows(count, length=128):
                return [{"input_ids": [1] * length, "labels": [1] * length}] * count"""


class Transformers(DryRunCase):
    def test_the_trainer_finds_its_long_batch_and_does_not_stop_early(self):
        ran = self.run_lines(f"""{TRAINER}
            arguments = TrainingArguments(
                "out", per_device_train_batch_size=1, num_train_epochs=5, eval_strategy="epoch", save_strategy="epoch",
                metric_for_best_model="accuracy", load_best_model_at_end=True, report_to=[])
            trainer = Trainer(model, arguments, train_dataset=rows(199) + rows(1, 1000), eval_dataset=rows(2),
                              compute_metrics=lambda _: dict(accuracy=0), callbacks=[EarlyStoppingCallback(1)])
            assert trainer.train().global_step == 1000
            assert trainer.lr_scheduler.get_last_lr()[0] == 0
            """)
        self.assert_fits_plainly(ran)
        seen = ran.result["dry_run"]
        self.assertEqual((seen["steps_run"] + seen["steps_skipped"], seen["peak_phase"]), (1000, "training"))
        self.assertLess(seen["steps_run"], 50)
        self.assertEqual(seen["largest_batch"][0]["shape"], [1, 1000])

    def test_a_llama_is_skipped_though_it_slices_its_layers_in_each_call(self):
        ran = self.run_lines("""
            from transformers import LlamaConfig, LlamaForCausalLM
            model = LlamaForCausalLM(LlamaConfig(hidden_size=256, intermediate_size=512, num_hidden_layers=2)).cuda()
            optimizer = torch.optim.AdamW(model.parameters())
            for ids in torch.utils.data.DataLoader(torch.ones(200, 64, dtype=torch.long)):
                model(ids.cuda(), labels=ids.cuda()).loss.backward()
                optimizer.step()
                optimizer.zero_grad()
            """)
        self.assertGreater(ran.result["dry_run"]["steps_skipped"], 150)

    def test_gathered_logits_fill_the_card_and_the_advice_moves_them(self):
        lines = f"""{TRAINER}
            arguments = TrainingArguments("out", per_device_eval_batch_size=2, report_to=[])
            Trainer(model, arguments, eval_dataset=rows(24), compute_metrics=lambda _: dict()).evaluate()
            """
        ran = self.run_lines(lines, "--device t4:capacity=1GiB")
        advice = ran.result["advice"][0]
        self.assertEqual((ran.status, advice["verdict"]), (1, "fits"))
        self.assertIn("eval_accumulation_steps=1", advice["change"])

    def test_a_late_record_runs_beside_the_gradients_of_batches_that_were_skipped(self):
        lines = f"""{TRAINER}
            model.transformer.wte.requires_grad_(False)
            data = rows(62) + rows(1, 1024) + rows(9)
            sizes = dict(per_device_train_batch_size=1, gradient_accumulation_steps=4, num_train_epochs=1)
            arguments = TrainingArguments("out", train_sampling_strategy="sequential", **sizes)
            Trainer(model, arguments, train_dataset=data).train()
            """
        skipped, whole = self.run_lines(lines), self.run_lines(lines, "--device h100-80gb --every-step")
        self.assertGreater(skipped.result["dry_run"]["steps_skipped"], 5)
        self.assertGreater(skipped.bytes_of("gradients"), 0)
        self.assertAlmostEqual(skipped.gpu["peak_allocated_bytes"], whole.gpu["peak_allocated_bytes"], delta=1 << 16)

    def test_generation_goes_to_its_limit_though_token_0_would_end_it(self):
        ran = self.run_lines(f"""{TRAINER}
            prompt = torch.ones(2, 5, dtype=torch.long, device="cuda")
            for way in (dict(), dict(do_sample=True, top_p=0.9), dict(num_beams=3)):
                answer = model.cuda().eval().generate(prompt, max_new_tokens=12, eos_token_id=0, pad_token_id=0, **way)
                assert answer.shape == (2, 17) and 0 not in answer.flatten().tolist(), (way, answer)
            """)
        self.assertEqual((ran.status, ran.result["verdict"]), (0, "fits"), ran.err)
        self.assertEqual(self.doubt_about(ran, "limit")["direction"], "smaller")
        self.assertEqual(ran.result["dry_run"]["peak_phase"], "generation")

    def test_layers_that_are_left_on_the_cpu_are_no_plain_fit(self):
        lines = """
            from transformers import GPT2Config, GPT2LMHeadModel
            GPT2LMHeadModel(GPT2Config(n_layer=8, n_embd=2048, n_head=16)).save_pretrained("model")
            GPT2LMHeadModel.from_pretrained("model", device_map="auto")
            """
        ran = self.run_lines(lines, "--device t4:capacity=1.5GiB --no-advice")
        self.assertEqual(ran.result["verdict"], "tight")
        self.doubt_about(ran, "modules on the CPU")


class Confinement(DryRunCase):
    def contents(self):
        paths = sorted(self.folder.rglob("*"))
        return {path: hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else None for path in paths}

    def test_no_name_and_no_byte_changes(self):
        datasets.Dataset.from_dict({"input_ids": [[1, 2, 3]] * 24}).save_to_disk(self.folder / "data")
        with sqlite3.connect(self.folder / "runs.db") as runs:
            runs.executescript("create table runs (id); insert into runs values (1);")
        (self.folder / "notes.txt").write_text("keep me")
        for step in (1, 2):
            (self.folder / f"out/checkpoint-{step}").mkdir(parents=True)
            (self.folder / f"out/checkpoint-{step}/model.safetensors").write_bytes(b"real weights" * 200_000)
        before = self.contents()
        for way in ("namespaces", "landlock"):
            for ending, status in (("", 0), ("kill", 2)):
                with self.subTest(way=way, ending=ending):
                    ran = self.dry_run(f"python careless.py {ending}", VRAMPLAN_CONFINEMENT=way)
                    if "cannot confine the program" in ran.err:
                        self.skipTest(f"this machine has no {way}")
                    self.assertEqual(ran.status, status, ran.err)
                    self.assertIn("signal 9" if ending else "notes.txt", ran.err)
                    self.assertEqual(self.contents(), before)
